"""Mistakes and races around learning that must not fail a call, or change the wrong images."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from reverie import AsyncClient, Client, InvalidArgument, ReverieError, Unavailable
from reverie_server import Engine
from rigs.private_neo4j import free_port


def test_forgetting_bytes_spares_other_images():
    with Engine.empty() as engine:
        engine.observe_many({97: ["cat", "sofa"], 49: ["cat", "rug"]})
        assert engine.forget(b"a1").ids == ("a1",)
        assert [image.id for image in engine.images()] == ["49", "97"]


def test_one_dict_is_not_taken_for_a_mapping_from_ids():
    with Engine.empty() as engine:
        with pytest.raises(InvalidArgument, match="one image"):
            engine.observe_many({"labels": ["cat", "sofa"], "id": "monday"})
        assert not list(engine.images())


def test_a_misspelt_option_is_named_when_its_value_is_a_list():
    with Engine.from_label_sets([["cat", "sofa"]]) as engine, pytest.raises(InvalidArgument, match="exclude"):
        engine.imagine("cat", exlude=["sofa"])


def test_any_call_names_a_misspelt_option():
    with Engine.empty() as engine, pytest.raises(InvalidArgument, match='Did you mean "limit"'):
        engine.predict("cat", limt=1)


def test_an_observation_that_may_have_been_stored_says_how_to_repeat_it():
    with Client(f"127.0.0.1:{free_port()}") as client, pytest.raises(Unavailable) as caught:
        client.observe(["cat", "sofa"])
    assert caught.value.ids[0] in str(caught.value)


def test_many_writers_leave_room_for_another_caller(service, name):
    with (
        service.client(graph=name) as writer,
        service.client(graph="demo") as other,
        ThreadPoolExecutor(90) as threads,
    ):
        writes = [threads.submit(writer.observe, ["cat", f"toy {n}"], create=True) for n in range(180)]
        while not all(write.done() for write in writes):
            assert other.score(["mouse", "desk"]).images
        assert sum(write.result().changed for write in writes) == 180


def test_a_small_graph_in_memory_answers_while_threads_observe():
    stop = threading.Event()

    def churn(engine, id):
        while not stop.is_set():
            engine.observe(["cat", id], id)
            engine.forget(id)

    with Engine.from_label_sets([["cat", "sofa", "rug"]]) as engine:
        engine.score(["cat", "sofa"])
        writers = [threading.Thread(target=churn, args=[engine, f"w{n}"]) for n in range(4)]
        for writer in writers:
            writer.start()
        try:
            assert [engine.score(["cat", "sofa"]).images for _ in range(30)] == [1] * 30
        finally:
            stop.set()
            for writer in writers:
                writer.join()


def test_a_closed_client_says_so_and_gives_the_ids():
    async def observe(address):
        client = AsyncClient(address)
        writing = asyncio.create_task(client.observe(["cat", "sofa"], "monday"))
        await asyncio.sleep(0.05)
        await client.close()
        with pytest.raises(ReverieError, match="closed") as caught:
            await writing
        assert caught.value.ids == ("monday",)
        with pytest.raises(ReverieError, match="closed") as caught:
            await client.observe(["cat", "sofa"], "tuesday")
        assert caught.value.ids == ("tuesday",)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        asyncio.run(observe(address))
        with Client(address) as client:
            pass
        with pytest.raises(ReverieError, match="closed"):
            client.graphs()
