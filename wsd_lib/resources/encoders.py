"""Transformer encoders from Hugging Face, as a folder with an int8 ONNX model and a tokenizer."""

import shutil
import warnings
from pathlib import Path

from wsd_lib.errors import InputError, WsdError
from wsd_lib.files import digest, stamp
from wsd_lib.progress import log
from wsd_lib.resources.cache import cached, slug

MODEL, TOKENIZER, IDENTITY = "model.onnx", "tokenizer.json", "identity"
READY_MADE = "onnx/model_quantized.onnx"


def encoder_folder(name: str) -> Path:
    """Return the prepared form of a model on Hugging Face, or of a local copy of one."""
    entry = stamp(Path(name)) if Path(name).is_dir() else slug(name)
    return cached(f"encoders/{entry}", lambda folder: _prepare(name, folder))


def _prepare(name: str, folder: Path) -> None:
    folder.mkdir()
    source = Path(name) if Path(name).is_dir() else _download(name, folder / "download")
    if not (source / TOKENIZER).is_file():
        raise InputError(f"The encoder {name} has no {TOKENIZER}. Name a Hugging Face model.")
    shutil.copy(source / TOKENIZER, folder)
    ready = [source / file for file in (READY_MADE, MODEL) if (source / file).is_file()]
    _optimise(ready[0] if ready else _export(source, folder / "export"), folder / MODEL)
    _expose_inner_layers(folder / MODEL)
    (folder / IDENTITY).write_text(digest(*(ready[:1] or sorted(source.glob("*.safetensors")))))
    for scratch in ("download", "export"):
        shutil.rmtree(folder / scratch, ignore_errors=True)


def _download(name: str, folder: Path) -> Path:
    from huggingface_hub import snapshot_download

    log.info("Fetching the encoder %s from Hugging Face", name)
    try:
        snapshot_download(name, local_dir=folder, allow_patterns=[TOKENIZER, READY_MADE])
        if not (folder / READY_MADE).is_file():
            snapshot_download(
                name, local_dir=folder, allow_patterns=["config.json", "model.safetensors"]
            )
    except Exception as error:  # the hub's client passes on those of its HTTP library
        raise WsdError(
            f"Could not fetch the encoder {name}: {str(error).splitlines()[0]} Check the name and "
            "the network, or set labeller.encoder to a folder that holds the model."
        ) from error
    return folder


def _optimise(source: Path, target: Path) -> None:
    """Fuse the graph once, with the fusions that suit any processor, so that it loads quickly."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])


def _expose_inner_layers(path: Path) -> None:
    """Make the outputs the last layer and those at one and two thirds of the depth."""
    import onnx

    model = onnx.load(path)
    # The embeddings end in one normalisation, and each layer has two.
    ends = [n.output[0] for n in model.graph.node if n.op_type.endswith("LayerNormalization")][::2]
    if len(ends) < 4:
        raise InputError("The encoder must be a transformer like BERT, of three layers or more.")
    depth = len(ends) - 1
    del model.graph.output[1:]
    for layer in (depth // 3, 2 * depth // 3):
        model.graph.output.append(
            onnx.helper.make_tensor_value_info(ends[layer], onnx.TensorProto.FLOAT, None)
        )
    onnx.save(model, path)


def _export(source: Path, folder: Path) -> Path:
    try:
        import torch
        from transformers import AutoModel
    except ImportError:
        raise WsdError(
            "This encoder has no ONNX file, and exporting it once needs PyTorch. "
            "In the project's folder, run: pip install '.[torch]'"
        ) from None
    from onnxruntime.quantization import quantize_dynamic

    class LastLayer(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModel.from_pretrained(source, attn_implementation="eager")

        def forward(self, input_ids: torch.Tensor) -> object:
            return self.model(input_ids=input_ids).last_hidden_state

    log.info("Exporting the encoder to ONNX; this happens once")
    folder.mkdir()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            LastLayer().eval(),
            (torch.full((1, 8), 100),),
            folder / "float.onnx",
            input_names=["input_ids"],
            dynamic_axes={"input_ids": {1: "length"}},
            opset_version=17,
            dynamo=False,
        )
    # Seven-bit weights, because eight overflow on processors without VNNI.
    quantize_dynamic(
        folder / "float.onnx",
        folder / "int8.onnx",
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
    )
    return folder / "int8.onnx"
