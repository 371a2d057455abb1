"""Routes the pictures' renditions."""

from django.urls import re_path

from stimuli import views

urlpatterns = [re_path(r"^pictures/(?P<digest>[0-9a-f]{32})\.jpg\Z", views.picture, name="picture")]
