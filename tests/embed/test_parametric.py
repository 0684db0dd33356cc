import sonomap


def test_evaluate_scores_parametric_map_on_held_out_items(library, tmp_path):
    project = sonomap.build(
        library, tmp_path, method="parametric", iterations=300, labels="folders"
    )
    scores = project.evaluate(tmp_path, draws=1)["unseen"]["parametric"]
    assert scores["items"] == 19
    assert scores["trustworthiness"] > 0.85
