import asyncio

import pytest

from plain_loop import run


@pytest.mark.parametrize("name", ["basics/two-turns", "paging/two-pages"])
def test_conforms(scenario, name):
    served = scenario(name)
    served.result = asyncio.run(run(served.input))
