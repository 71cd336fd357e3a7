"""`python exporter.py NAME FOLDER` writes a DETR with a ResNet-50 as ONNX, for pictures of any size.

It runs in an environment of its own, so it imports nothing of hebbtrack.
"""

import re
import shutil
import sys
import warnings
from pathlib import Path

import torch  # type: ignore[import-not-found]
from huggingface_hub import snapshot_download
from safetensors.torch import load_file  # type: ignore[import-not-found]
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig  # type: ignore[import-not-found]

BACKBONE = "model.backbone.conv_encoder.model."
PARTS = {
    "conv": "convolution",
    "bn": "normalization",
    "downsample.0": "convolution",
    "downsample.1": "normalization",
}


def renamed(key: str) -> str:
    """The weights are named for timm's ResNet, which needs torchvision. The one in Transformers is the same network."""
    if not key.startswith(BACKBONE):
        return key
    if stem := re.fullmatch(r"(conv|bn)1\.(\w+)", key.removeprefix(BACKBONE)):
        return f"{BACKBONE}embedder.embedder.{PARTS[stem[1]]}.{stem[2]}"
    ((stage, block, part, number, tensor),) = re.findall(r"layer(\d)\.(\d)\.(conv|bn|downsample\.\d)(\d?)\.(\w+)", key)
    place = f"layer.{int(number) - 1}" if number else "shortcut"
    return f"{BACKBONE}encoder.stages.{int(stage) - 1}.layers.{block}.{place}.{PARTS[part]}.{tensor}"


def export(name: str, folder: Path) -> None:
    source = Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))
    config = DetrConfig.from_pretrained(source)
    config.use_timm_backbone, config.use_pretrained_backbone, config.backbone = False, False, None
    config.backbone_config, config.backbone_kwargs = ResNetConfig(out_features=["stage4"]), None
    model = DetrForObjectDetection(config).eval()
    weights = load_file(source / "model.safetensors")
    model.load_state_dict({renamed(key): value for key, value in weights.items() if "num_batches" not in key})
    folder.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        model,
        (torch.zeros(1, 3, 192, 256),),
        folder / "unfinished",
        input_names=["pixel_values"],
        output_names=["logits", "pred_boxes"],
        dynamic_axes={"pixel_values": {2: "height", 3: "width"}},
        opset_version=17,
        dynamo=False,
    )
    for description in ("config.json", "preprocessor_config.json"):
        shutil.copyfile(source / description, folder / description)
    (folder / "unfinished").rename(folder / "model.onnx")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the tracer's, about checks of shapes
    export(sys.argv[1], Path(sys.argv[2]))
