"""Changing Arrow tables."""

from typing import Any

import pyarrow as pa


def with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    """Return a table with other values in some of its columns, which keep their types."""
    for name, values in columns.items():
        field = table.field(name)
        is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
        array = values.cast(field.type) if is_arrow else pa.array(values, field.type)
        table = table.set_column(table.schema.get_field_index(name), field, array)
    return table
