"""Imagine several scenes at once, without blocking the event loop.

python examples/asyncio_caller.py [CUE...]
"""

import asyncio
import sys

from reverie import AsyncClient, NotFound, ReverieError


async def describe(client: AsyncClient, cue: str) -> str:
    try:
        scene = await client.imagine(cue, seed=1)
    except NotFound as error:
        return f"{cue}: {error}"
    return f"{cue}: {', '.join(scene.imagined)}"


async def main(cues: list[str]) -> None:
    async with AsyncClient(graph="demo", timeout=10) as client:
        for line in await asyncio.gather(*(describe(client, cue) for cue in cues)):
            print(line)


if __name__ == "__main__":
    try:
        asyncio.run(main(sys.argv[1:] or ["mouse", "bow", "keybord", "bank"]))
    except ReverieError as error:
        sys.exit(str(error))
