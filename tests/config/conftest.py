from tests.support.openclaw import install as install
