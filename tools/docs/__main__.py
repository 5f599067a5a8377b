import sys

from tools.docs import DOCS, pages, update
from tools.docs.page import MissingSourceError

try:
    update(DOCS, pages())
except MissingSourceError as error:
    sys.exit(str(error))
