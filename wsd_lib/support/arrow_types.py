"""Arrow types from msgspec's, so that a struct's fields are declared once."""

from typing import Any

import pyarrow as pa
from msgspec import inspect

_SCALARS = {
    inspect.BoolType: pa.bool_(),
    inspect.IntType: pa.int64(),
    inspect.FloatType: pa.float64(),
    inspect.StrType: pa.string(),
}


def arrow_type(annotation: Any) -> pa.DataType:
    """Return the type that holds what `msgspec.to_builtins` makes of such a value."""
    return _convert(inspect.type_info(annotation))


def _convert(kind: inspect.Type) -> pa.DataType:
    match kind:
        case inspect.StructType():
            return pa.struct([(field.encode_name, _convert(field.type)) for field in kind.fields])
        case inspect.CollectionType():
            return pa.list_(_convert(kind.item_type))
        case inspect.TupleType():  # named as Spark names a tuple's fields
            return pa.struct([(f"_{at}", _convert(t)) for at, t in enumerate(kind.item_types, 1)])
        case inspect.UnionType():  # any value may be null
            (only,) = (one for one in kind.types if not isinstance(one, inspect.NoneType))
            return _convert(only)
    return _SCALARS[type(kind)]
