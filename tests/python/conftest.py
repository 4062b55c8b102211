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


@pytest.fixture(scope="session")
def fibonacci() -> lutc.Program:
    source = "fn main(a: u2, b: u2) -> (u2, u2) { (b, (a + b) as u2) }"
    return lutc.compile(source, composable=True, use="fftw")
