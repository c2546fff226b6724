from .tabular import as_cell as as_cell
from .tabular import prediction_lines as prediction_lines
from .tabular import write_csv as write_csv
from .tabular import write_predictions as write_predictions
from .workers import Workers as Workers
from .workers import run_jobs as run_jobs
