from django.urls import path

from collector.web.editor import page

urlpatterns = [path("console/<slug:slug>/transcripts/<uuid:uuid>/", page.editor, name="editor")]
