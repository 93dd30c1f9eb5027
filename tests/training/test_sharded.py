from hdrgroup.evaluation.assess import Target, assess
from hdrgroup.evaluation.groupers import pipeline
from hdrgroup.evaluation.splits import SplitSettings
from hdrgroup.grouping import Settings, Watcher
from hdrgroup.training.group_by_shard import shard_by_shard


def test_a_set_is_scored_whole_though_it_is_grouped_in_shards(rendered, monkeypatch):
    sizes, group = [], pipeline.group_photos
    monkeypatch.setattr(
        pipeline, "group_photos", lambda *a, **k: sizes.append(len(a[0])) or group(*a, **k)
    )
    whole = pipeline.pipeline_grouper(Settings(), Watcher())
    cut, uncut = (
        assess(Target("rooms", rendered, "", ()), grouper, SplitSettings(percents=())).result
        for grouper in (shard_by_shard(whole, rendered, len(rendered) // 2 + 1), whole)
    )
    assert sizes[0] + sizes[1] == sizes[2] == len(rendered)
    assert cut.matched == uncut.matched and cut.loss > 0
