from rest_framework.views import APIView

ENDPOINTS: dict[str, type[APIView]] = {}
