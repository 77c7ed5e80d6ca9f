"""Exports a torchvision ResNet-50 for resnet50.cpp: weights, an input and the expected logits."""

import argparse
import copy
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import torch
import torchvision
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def images(count: int) -> Tensor:
    """Smooth noise, different enough for each image to get logits of its own."""
    coarse = torch.randn(count, 3, 4, 4) + torch.randn(count, 3, 1, 1)
    smooth = nn.functional.interpolate(coarse, size=224, mode="bilinear")
    return (smooth + 0.5 * torch.randn_like(smooth)).half().float().to(DEVICE)


def load(state_dict: Path | None) -> nn.Module:
    """Without a file, the weights are random, with statistics that keep activations in range."""
    model = torchvision.models.resnet50().to(DEVICE)
    if state_dict:
        model.load_state_dict(torch.load(state_dict, map_location=DEVICE))
        return model.eval()
    for name, norm in model.named_modules():
        if isinstance(norm, nn.BatchNorm2d):
            norm.momentum = 1.0
            nn.init.uniform_(norm.weight, *((0.1, 0.3) if name.endswith("bn3") else (0.5, 1.5)))
            nn.init.uniform_(norm.bias, 0.0, 0.5)
    model.train()(images(16))
    return model.eval()


def folded(model: nn.Module) -> nn.Module:
    """The same network, with each batch norm folded into the convolution before it."""
    model = copy.deepcopy(model)
    for parent in list(model.modules()):
        children = list(parent.named_children())
        for (conv_name, conv), (norm_name, norm) in pairwise(children):
            if isinstance(norm, nn.BatchNorm2d):
                setattr(parent, conv_name, fuse_conv_bn_eval(conv, norm))
                setattr(parent, norm_name, nn.Identity())
    return model


def layers(model: nn.Module) -> Iterator[tuple[Tensor, Tensor]]:
    """Filters, channels last, with their biases, in the order that resnet50.cpp reads them."""
    # The first filter gets a fourth channel of zeros.
    yield nn.functional.pad(model.conv1.weight.permute(0, 2, 3, 1), (0, 1)), model.conv1.bias
    first, *others = (*model.layer1, *model.layer2, *model.layer3, *model.layer4)
    for conv in (first.conv1, first.conv2):
        yield conv.weight.permute(0, 2, 3, 1), conv.bias
    # The first projection and the convolution that it is added to are the rows of one filter.
    rows = (first.downsample[0], first.conv3)
    yield torch.stack([conv.weight for conv in rows], dim=1), rows[0].bias + rows[1].bias
    for block in others:
        projection = [block.downsample[0]] if block.downsample else []
        for conv in (*projection, block.conv1, block.conv2, block.conv3):
            yield conv.weight.permute(0, 2, 3, 1), conv.bias
    yield model.fc.weight, model.fc.bias


def write(path: Path, tensors: list[Tensor]) -> None:
    path.write_bytes(b"".join(each.contiguous().cpu().numpy().tobytes() for each in tensors))


@torch.no_grad()
def export(model: nn.Module, batch: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pixels = images(batch)
    write(folder / "weights.f16", [t.half() for layer in layers(folded(model)) for t in layer])
    write(folder / "images.f16", [pixels.permute(0, 2, 3, 1).half()])
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        write(folder / "logits.f32", [model(pixels)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--weights", type=Path, help="a saved state_dict (default: random)")
    options = parser.parse_args()
    if options.batch < 1:
        parser.error("--batch must be at least 1")
    torch.manual_seed(0)
    export(load(options.weights), options.batch, options.folder)


if __name__ == "__main__":
    main()
