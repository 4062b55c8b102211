import pytest

import lutc

# It takes one bootstrap a row.
SQUARE = "fn main(x: u2, plus: public u4) -> u5 { x * x + plus }"


@pytest.fixture(scope="session")
def square() -> lutc.Program:
    return lutc.compile(SQUARE)


@pytest.fixture(scope="session")
def keys(square: lutc.Program) -> tuple[lutc.Client, lutc.EvalKey]:
    return lutc.keygen(square.interface)
