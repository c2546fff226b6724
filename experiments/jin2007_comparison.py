"""The comparisons of Jin et al. (2007), with analog networks trained on the same rows.

Needs the extra "diabetes".
"""

import pandas as pd
from common import Claim, figures, rules
from common.jin2007 import Runs, Study, study_options
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

CHOSEN, MLP = "spiking, chosen in training", "MLP, 10 hidden units"


def contenders(runs: Runs, quick: bool) -> dict[str, pd.DataFrame]:
    """Return the connections and the test error of each method, with a row for each seed."""
    data, seeds = runs.data, range(len(runs.fronts))
    settings = {"max_iter": 100_000, "tol": 1 if quick else 1e-4}
    analog = {
        MLP: [MLPClassifier((10,), random_state=seed, **settings) for seed in seeds],
        "logistic regression": [LogisticRegression()],
    }
    picked = runs.networks.loc[runs.networks.groupby("run")["test_error"].idxmin()]
    results = {"spiking, picked on the test set": picked, CHOSEN: runs.chosen}
    for name, models in analog.items():
        rows = []
        for model in models:
            pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), model)
            accuracy = pipeline.fit(data.X_train, data.y_train).score(data.X_test, data.y_test)
            weights = getattr(model, "coefs_", None) or [model.coef_]
            rows.append({"connections": sum(w.size for w in weights), "test_error": 1 - accuracy})
        results[name] = pd.DataFrame(rows)
    return {name: table[["connections", "test_error"]] for name, table in results.items()}


def main(study: Study) -> None:
    runs = {table: study.cases(table, 1)["case 1"] for table in ("diabetes", "cancer")}
    results = {table: contenders(runs[table], study.quick) for table in sorted(runs)}
    errors = {t: {name: own["test_error"] for name, own in results[t].items()} for t in results}
    parts = {(t, name): own for t in results for name, own in results[t].items()}
    rows = pd.concat(parts, names=["table", "method"])
    study.table("results", rows.reset_index(["table", "method"]))
    medians = rows.groupby(["table", "method"], sort=False).median()
    study.table("summary", medians.reset_index(), show=True)
    study.figure("comparison", figures.test_errors(errors))

    cancer, diabetes = errors["cancer"], errors["diabetes"]
    study.claims(
        [
            Claim(
                "On cancer, the lowest test error is no higher than earlier spiking results",
                "1.2% against 1.8% and 2.4%",
                *rules.lowest_test_error(0.018, runs["cancer"]),
            ),
            Claim(
                "So is the median test error of the networks chosen in training",
                "not reported; earlier results are 1.8% and 2.4%",
                f"{cancer[CHOSEN].median():.2%}",
                cancer[CHOSEN].median() <= 0.018,
            ),
            Claim(
                "On cancer, networks chosen in training are within 1 point of an MLP in test error",
                "comparable to 1.15% and 2.87%",
                *rules.within_a_point(cancer[CHOSEN], cancer[MLP]),
            ),
            Claim(
                "On diabetes, some networks chosen in training beat the MLP's mean test error",
                "better than 25.83% in some runs",
                f"{(diabetes[CHOSEN] < diabetes[MLP].mean()).sum()} of {len(diabetes[CHOSEN])} "
                f"are under {diabetes[MLP].mean():.2%}",
                diabetes[CHOSEN].min() < diabetes[MLP].mean(),
            ),
        ]
    )


if __name__ == "__main__":
    with Study(study_options(__doc__).parse_args()) as study:
        main(study)
