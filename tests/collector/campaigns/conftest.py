import pytest

from tests.support.factories import make_staff
from tests.support.signed_in import signed_in


@pytest.fixture
def coordinator(campaign):
    return signed_in(make_staff(campaign, "coordinator"))
