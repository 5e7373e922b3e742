"""Calls that are written once, and sent either by blocking or with asyncio.

A call is written as a generator, its *talk*. It yields a `Send` and gets the response back, or yields a
`Stream` and gets its next response, or None at its end. Whatever else it yields goes to the caller.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from google.protobuf.message import Message

from reverie.errors import ReverieError
from reverie.requests import no_such_option

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")


@dataclass(slots=True)
class Send:
    """A request for a method of the .proto."""

    method: str
    request: Message
    patient: bool = False  # its time grows with the whole graph, so it has no deadline


class Stream(Send):
    """A request whose responses come as a stream."""


Talk = Generator[Send | Item, Any, None]


class Blocking(ABC):
    """Sends talks, and waits for each response."""

    @abstractmethod
    def _call(self, send: Send) -> Any: ...

    @abstractmethod
    def _stream(self, stream: Stream) -> Generator[Any, None, None]: ...

    def _items(self, talk: Talk[Item]) -> Generator[Item, None, None]:
        stream, responses = None, None
        try:
            step = next(talk)
            while True:
                try:
                    if isinstance(step, Stream):
                        if responses is None or step is not stream:
                            stream, responses = step, self._stream(step)
                        answer = next(responses, None)
                    else:
                        answer = self._call(step) if isinstance(step, Send) else (yield step)
                except ReverieError as error:
                    step = talk.throw(error)
                else:
                    step = talk.send(answer)
        except StopIteration:
            return
        finally:
            talk.close()
            if responses:
                responses.close()


class Awaiting(ABC):
    """Sends talks from an event loop."""

    @abstractmethod
    async def _call(self, send: Send) -> Any: ...

    @abstractmethod
    def _stream(self, stream: Stream) -> AsyncGenerator[Any, None]: ...

    async def _items(self, talk: Talk[Item]) -> AsyncGenerator[Item, None]:
        stream, responses = None, None
        try:
            step = next(talk)
            while True:
                try:
                    if isinstance(step, Stream):
                        if responses is None or step is not stream:
                            stream, responses = step, self._stream(step)
                        answer = await anext(responses, None)
                    else:
                        answer = await self._call(step) if isinstance(step, Send) else (yield step)
                except ReverieError as error:
                    step = talk.throw(error)
                else:
                    step = talk.send(answer)
        except StopIteration:
            return
        finally:
            talk.close()
            if responses:
                await responses.aclose()


class _Method(Generic[Arguments, Item]):
    """Turns a talk into a method: a plain one of a Blocking class, and an async one of an Awaiting class."""

    def __init__(self, talk: Callable[Concatenate[Any, Arguments], Talk[Item]]) -> None:
        def blocking(sender: Blocking, /, *args: Any, **keywords: Any) -> Any:
            return self._result(list(sender._items(_begun(talk, sender, args, keywords))))

        async def awaiting(sender: Awaiting, /, *args: Any, **keywords: Any) -> Any:
            return self._result([item async for item in sender._items(_begun(talk, sender, args, keywords))])

        self._blocking, self._awaiting = wraps(talk)(blocking), wraps(talk)(awaiting)

    def _result(self, items: list[Item]) -> Any:
        return items

    def _bound(self, sender: object, owner: type) -> Any:
        method: Any = self._awaiting if hasattr(owner, "__aenter__") else self._blocking
        return method.__get__(sender, owner)


class single(_Method[Arguments, Item]):
    """A call that returns the one item of its talk."""

    @overload
    def __get__(self, sender: Blocking, owner: type) -> Callable[Arguments, Item]: ...
    @overload
    def __get__(self, sender: Awaiting, owner: type) -> Callable[Arguments, Coroutine[Any, Any, Item]]: ...
    def __get__(self, sender: object, owner: type) -> Any:
        return self._bound(sender, owner)

    def _result(self, items: list[Item]) -> Item:
        return items[0]


class listed(_Method[Arguments, Item]):
    """A call that returns a list of its talk's items."""

    @overload
    def __get__(self, sender: Blocking, owner: type) -> Callable[Arguments, list[Item]]: ...
    @overload
    def __get__(
        self, sender: Awaiting, owner: type
    ) -> Callable[Arguments, Coroutine[Any, Any, list[Item]]]: ...
    def __get__(self, sender: object, owner: type) -> Any:
        return self._bound(sender, owner)


class streamed(_Method[Arguments, Item]):
    """A call that yields its talk's items as they arrive."""

    def __init__(self, talk: Callable[Concatenate[Any, Arguments], Talk[Item]]) -> None:
        @wraps(talk)
        def items(sender: Any, /, *args: Any, **keywords: Any) -> Any:
            return sender._items(_begun(talk, sender, args, keywords))

        self._blocking = self._awaiting = items

    @overload
    def __get__(self, sender: Blocking, owner: type) -> Callable[Arguments, Generator[Item, None, None]]: ...
    @overload
    def __get__(self, sender: Awaiting, owner: type) -> Callable[Arguments, AsyncGenerator[Item, None]]: ...
    def __get__(self, sender: object, owner: type) -> Any:
        return self._bound(sender, owner)


def _begun(
    talk: Callable[..., Talk[Item]], sender: object, args: Any, keywords: dict[str, Any]
) -> Talk[Item]:
    """Start a talk, or name the option that it lacks."""
    try:
        return talk(sender, *args, **keywords)
    except TypeError:
        declared = inspect.getfullargspec(talk)
        options = [*declared.args[1:], *declared.kwonlyargs]
        if not declared.varkw and (unknown := min(keywords.keys() - options, default=None)):
            raise no_such_option(unknown, get_close_matches(unknown, options, 1)) from None
        raise
