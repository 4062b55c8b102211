"""Trains a small convolutional network on Fashion-MNIST with PyTorch, and exports it to ONNX.

The images are by Xiao, Rasul and Vollgraf, under the MIT licence, from Debian's
`dataset-fashion-mnist`. `convert_convolution.py` makes a program of the result.
"""

import argparse
from pathlib import Path

import torch
from torch import nn
from train_network import SIDE, fashion

EPOCHS, BATCH = 12, 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the ONNX file to write")
    output = parser.parse_args().output

    torch.manual_seed(0)
    train = fashion().train
    images = torch.tensor(train.pixels / 255, dtype=torch.float32).reshape(-1, 1, SIDE, SIDE)
    labels = torch.tensor(train.labels, dtype=torch.long)
    # Encrypted, a hidden unit costs far more than a weight. So the kernels are large and the stride
    # long, which leaves 14 x 3 x 3 units, and then 48.
    network = nn.Sequential(
        nn.Conv2d(1, 14, kernel_size=12, stride=8),
        nn.BatchNorm2d(14),
        nn.ReLU(),
        nn.Conv2d(14, 48, kernel_size=3),
        nn.BatchNorm2d(48),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(48, 10),
    )
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    steps = EPOCHS * len(images) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(images)).split(BATCH):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(images[batch]), labels[batch]).backward()
            optimiser.step()
            schedule.step()
    torch.onnx.export(network.eval(), (images[:1],), output, input_names=["image"])


if __name__ == "__main__":
    main()
