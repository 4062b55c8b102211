"""Converts the network of `train_convolution.py`, and prints its accuracy on held-out images."""

import argparse
from pathlib import Path

import numpy as np
import onnxruntime
from train_network import SIDE, fashion

from lutc.onnx import convert


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the ONNX file")
    parser.add_argument("--agreement", type=float, default=0.95, help="(default: 0.95)")
    parser.add_argument("--images", type=int, default=10_000, help="to test on (default: all)")
    parser.add_argument("--encrypted", type=int, default=1, help="of those, to run encrypted too")
    args = parser.parse_args()

    task = fashion()
    training, held_out = (
        (each.pixels / np.float32(255)).reshape(-1, 1, SIDE, SIDE)
        for each in (task.train, task.held_out)
    )
    images, labels = held_out[: args.images], task.held_out.labels[: args.images]
    session = onnxruntime.InferenceSession(args.model)
    scores = [session.run(None, {"image": image[None]})[0] for image in images]
    print(f"float accuracy: {np.mean(np.argmax(scores, axis=-1).ravel() == labels):.2%}")

    model = convert(args.model, training[:10_000], agreement=args.agreement)
    print(model.report())
    program = model.compile()
    classes = program.run(model.inputs(images), mode="clear")
    print(f"accuracy: {np.mean(classes == labels):.2%}")
    if args.encrypted:
        encrypted = program.run(model.inputs(images[: args.encrypted]))
        print(
            f"encrypted: {np.sum(encrypted == classes[: args.encrypted])} of {len(encrypted)} equal"
        )


if __name__ == "__main__":
    main()
