from django.core.files.storage import default_storage
from django.db import connection
from django.urls import include, path
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response
from rest_framework.views import APIView


class BareUpload(APIView):
    authentication_classes = permission_classes = []
    parser_classes = [MultiPartParser]

    def put(self, request, take):
        name = default_storage.save(f"bare/{take}", request.data["audio"])
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO bare_upload VALUES (%s)", [name])
        return Response({"id": take}, 201)


urlpatterns = [
    path("bare/recordings/<take>", BareUpload.as_view()),
    path("", include("collector.urls")),  # `batao serve` prints some of these addresses.
]
