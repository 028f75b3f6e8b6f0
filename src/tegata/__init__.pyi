# ruff: noqa: I001
from . import errors as errors, etc as etc, keys as keys, matching as matching, metrics as metrics
from . import liveness as liveness, regions as regions, scrambling as scrambling
from .access import Access as Access
from .calibration import calibrate as calibrate
from .errors import PhotoError as PhotoError, TegataError as TegataError
from .evaluation import Evaluation as Evaluation, evaluate as evaluate
from .gallery import Gallery as Gallery
from .matching.eigenface.transformer import Eigenfaces as Eigenfaces
from .matching.embedder import Embedder as Embedder
from .pipeline import Decision as Decision, compare as compare
from .pipeline import Template as Template, scores as scores, template as template
from .regions.crop import crop as crop

__version__: str
