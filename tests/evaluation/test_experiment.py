from reverie_server.evaluation.experiment import Choice, Experiment, Sweep, departures, from_preset


def test_paper_1s_protocol():
    experiment = from_preset("paper1")
    assert [setting.name for setting in experiment.settings] == ["coherencer:threshold=0.23", "thagard"]
    assert (experiment.runs, experiment.below_threshold_fails, experiment.sample) == (100, True, None)
    assert departures(experiment) == []


def test_paper_2s_protocol():
    experiment = from_preset("paper2")
    thresholds = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
    assert [(setting.solver, setting.parameters["threshold"]) for setting in experiment.settings] == [
        (solver, threshold) for solver in ("coherencer", "coherence-net") for threshold in thresholds
    ]
    assert (experiment.runs, experiment.below_threshold_fails) == (5, False)


def test_a_change_replaces_a_presets_choice():
    swept = from_preset("paper1", sweep=Sweep("threshold", (0.1, 0.2)))
    assert [setting.swept for setting in swept.settings] == [0.1, 0.2, None]
    fixed = from_preset("paper2", parameters={"threshold": 0.3})
    assert [setting.parameters["threshold"] for setting in fixed.settings] == [0.3, 0.3]


def test_a_solvers_own_parameter_stays_out_of_the_sweep():
    solvers = Choice("thagard"), Choice("thagard", {"stabilised": True}), Choice("thagard")
    experiment = Experiment(solvers, sweep=Sweep("stabilised", (False, 0.0)))
    names = [setting.name for setting in experiment.settings]
    assert names == ["thagard at stabilised false", "thagard:stabilised=true"]
