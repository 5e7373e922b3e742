from reverie import Client
from tests.support.corpora import demo_graph
from tests.support.servers import serve


def test_a_client_survives_losing_a_replica_in_mid_stream(neo4j, service, tmp_path):
    cues = list(demo_graph().labels[:400])
    options = {"graph": "demo", "solver": "coherence-net", "threshold": 1, "max_iterations": 10, "seed": 1}
    with (
        serve(neo4j.settings, tmp_path, "--no-warm") as doomed,
        Client(f"{doomed.address},{service.address}") as client,
    ):
        for _ in range(100):
            stream = client.imagine_each(cues, **options)
            first = next(stream)
            if doomed.metric("reverie_calls_in_flight"):
                break
            stream.close()
        else:
            raise AssertionError("no call reached the second replica")
        doomed.process.kill()
        scenes = [first, *stream]
        assert [scene.cues for scene in scenes] == [(cue,) for cue in cues]
        assert all(
            client.imagine(cue, **options) == scene for cue, scene in zip(cues[:20], scenes, strict=False)
        )
