"""Draw the README's picture: the front of the paper's method on the cancer table, and its knee."""

from pathlib import Path

import matplotlib.pyplot as plt

import spikefront as sf
from spikefront import plots

data = sf.load_dataset("cancer")
front = sf.evolve(data.X_train, data.y_train, sf.Jin2007()).scored(data.X_test, data.y_test)
figure = plt.figure(figsize=(13, 4.2))
left, right = figure.add_axes((0.055, 0.12, 0.3, 0.8)), figure.add_axes((0.38, 0.07, 0.615, 0.85))
plots.plot_front(front, left).set_title("The best network of each size")
plots.plot_network(front.classifiers[front.knee], right).set_title("The network at the knee")
figure.savefig(Path(__file__).with_suffix(".png"), dpi=120)
