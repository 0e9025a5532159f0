"""Chooses between two classifiers of handwritten digits, and tunes the settings of each."""

from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import bayesopt as bo

MODELS = {"svm": SVC, "neighbours": KNeighborsClassifier}
PARAMETERS = {
    "model": list(MODELS),
    "C": bo.real(1e-2, 1e3, log=True, when={"model": ["svm"]}),
    "gamma": bo.real(1e-6, 1e-1, log=True, when={"model": ["svm"]}),
    "n_neighbors": bo.integer(1, 50, log=True, when={"model": ["neighbours"]}),
}

images, digits = load_digits(return_X_y=True)
x, x_test, y, y_test = train_test_split(images, digits, train_size=600, random_state=0)


def accuracy(model: str, **settings: float) -> float:
    """The cross-validated accuracy. Only the chosen model's settings are passed."""
    return float(cross_val_score(MODELS[model](**settings), x, y, cv=3).mean())


best = bo.maximize(accuracy, PARAMETERS, trials=15).best
settings = dict(best.params)
classifier = MODELS[settings.pop("model")](**settings).fit(x, y)
print(f"{best.params}: {best.value:.3f} in cross-validation")
print(f"accuracy on unseen digits: {classifier.score(x_test, y_test):.3f}")
