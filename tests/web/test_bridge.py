"""The JSON calls: their answers, errors and bounds."""

import http.client
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
import requests

from reverie_protos.v1 import reverie_pb2 as pb
from reverie_server.transport.web import MAX_REQUEST_BYTES
from reverie_server.transport.web.bridge import MAX_CALLS
from reverie_server.transport.web.traces import MAX_STEPS, RIVALS, trimmed_trace
from rigs.servers import eventually

JSON = {"Content-Type": "application/json"}


def post(site, method, **request):
    return requests.post(f"{site.url}api/{method}", json=request)


def connect(site):
    return closing(http.client.HTTPConnection(urlsplit(site.url).netloc))


def test_a_call_gives_what_grpc_gives_and_is_counted(site, client):
    before = site.metric("reverie_calls_total", method="Imagine", code="OK")
    scene = post(site, "Imagine", cues=["mouse"], solver="random", seed=str(2**63)).json()["scene"]
    assert site.metric("reverie_calls_total", method="Imagine", code="OK") == before + 1
    assert tuple(scene["imagined"]) == client.imagine("mouse", solver="random", seed=2**63).imagined


def test_an_error_keeps_its_message_field_and_suggestions(site):
    response = post(site, "Imagine", cues=["keybord"])
    error = response.json()
    assert (response.status_code, error["code"], error["field"]) == (404, "NOT_FOUND", "cues")
    assert error["suggestions"][0] == "keyboard"
    assert "keybord" in error["message"]


def test_an_unforeseen_error_goes_to_the_log_alone(site):
    response = post(site, "Imagine", cues=["mouse"], solver="alphabet", parameters={"fault": "terces"})
    assert response.status_code == 500
    assert "secret" not in response.text
    assert "secret" in site.log.read_text()


@pytest.mark.parametrize(
    "body",
    [
        *(b"", b"{", b"3", b"null", b"[1]", b"\xff", b"[" * 99_999, b'{"' + b"x" * 9999 + b'": 1}'),
        *(b'{"cues": 3}', b'{"cues": ["\\ud800"]}', b'{"size": 1e999}', b'{"cues": ["mouse"], "seed": -1}'),
    ],
    ids=lambda body: repr(body[:20]),
)
def test_a_malformed_request_is_refused_briefly(site, body):
    response = requests.post(f"{site.url}api/Imagine", body, headers=JSON)
    assert (response.status_code, response.json()["code"]) == (400, "INVALID_ARGUMENT")
    assert len(response.text) < 500


def test_a_large_request_is_refused_before_it_is_sent(site):
    with connect(site) as connection:
        connection.request("POST", "/api/Imagine", headers=JSON | {"Content-Length": MAX_REQUEST_BYTES + 1})
        assert connection.getresponse().status == 413


@pytest.mark.parametrize(
    "method", ["Observe", "Forget", "Consolidate", "Export", "ImagineMany", "Cypher", "catalogue", "_on"]
)
def test_only_the_listed_calls_exist(site, method):
    assert post(site, method).status_code == 404


def test_a_layout_comes_with_the_command_lines_drawing(site, client):
    scene = client.imagine("mouse", seed=1, layout=True)
    assert post(site, "Imagine", cues=["mouse"], seed=1, layout=True).json()["svg"] == scene.layout.to_svg()
    plain = post(site, "LayOut?style=boxes&names=no", labels=scene.labels).json()["svg"]
    assert plain == client.layout(scene.labels).to_svg("boxes", names=False)
    assert post(site, "LayOut?style=oils", labels=scene.labels).status_code == 400
    assert "svg" not in post(site, "Imagine", cues=["mouse"]).json()


@pytest.mark.parametrize("compact", [False, True])
def test_a_trace_keeps_the_scenes_activations_the_highest_others_and_the_ties(site, client, compact):
    request = {"cues": ["mouse", "Mouse"], "solver": "thagard", "seed": 1}
    trace = post(site, "Trace", request=request, compact=compact).json()
    steps = list(client.trace("mouse", solver="thagard", seed=1))
    assert tuple(trace["scene"]["imagined"]) == steps[-1].scene.imagined
    for brief, step in zip(trace["steps"], steps, strict=True):
        kept, whole = brief["vectors"]["activation"], step.vectors["activation"]
        assert tuple(kept["labels"][:4]) == step.imagined
        assert kept["values"] == [whole[label] for label in kept["labels"]]
        pool = {label: value for label, value in whole.items() if label != "mouse"}
        others = sorted((value for label, value in pool.items() if label not in step.imagined), reverse=True)
        assert kept["values"][4:] == others[:RIVALS]
        tied = {label for label, value in pool.items() if abs(value - min(kept["values"][:4])) <= 1e-10}
        assert kept["tied"] == (len(tied) if tied - set(step.imagined) else 0)


@pytest.mark.parametrize("total", [1, MAX_STEPS - 1, MAX_STEPS, MAX_STEPS + 1, 2000])
def test_a_long_trace_is_thinned_evenly_and_keeps_its_ends(site, total):
    request = {"cues": ["mouse"], "solver": "alphabet", "parameters": {"steps": total}}
    trace = post(site, "Trace", request=request).json()
    iterations = [step["iteration"] for step in trace["steps"]]
    stride = trace["stride"]
    assert trace["total_steps"] == total
    assert iterations == sorted({*range(1, total, stride), total})
    assert min(total, MAX_STEPS // 3) <= len(iterations) <= MAX_STEPS
    assert stride % 2  # or a search that flips between two states would seem still


def test_a_thinned_trace_keeps_its_best_step():
    scores = [0.1] * 700 + [0.9] + [0.2] * 700
    steps = [pb.Step(iteration=number, coherence=score) for number, score in enumerate(scores)]
    trace, _ = trimmed_trace([pb.TraceResponse(steps=steps)], ["cue"])
    assert [step["iteration"] for step in trace["steps"]] == sorted({*range(0, 1401, 3), 700, 1400})


def test_calls_are_bounded_and_stop_when_their_caller_goes(site):
    endless = {"cues": ["mouse"], "solver": "alphabet", "parameters": {"steps": 10**6, "pause": 0.002}}
    eventually(lambda: site.metric("reverie_calls_in_flight") == 0)
    cancelled = site.metric("reverie_calls_total", code="CANCELLED")
    with ExitStack() as stack:
        for _ in range(MAX_CALLS):
            stack.enter_context(connect(site)).request("POST", "/api/Imagine", json.dumps(endless), JSON)
        eventually(lambda: site.metric("reverie_calls_in_flight") == MAX_CALLS)
        refused = post(site, "ListGraphs")
        assert (refused.status_code, refused.json()["code"]) == (429, "RESOURCE_EXHAUSTED")
        assert requests.get(site.url).ok
    eventually(lambda: site.metric("reverie_calls_in_flight") == 0, 60)
    assert site.metric("reverie_calls_total", code="CANCELLED") == cancelled + MAX_CALLS
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: post(site, "ListGraphs").ok, range(2 * MAX_CALLS)))
