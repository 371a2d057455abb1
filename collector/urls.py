from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("collector.api.urls")),
    path("", include("collector.web.sign_in.urls")),
    path("", include("stimuli.urls")),
    path("", include("collector.web.urls")),
]
handler500 = "collector.web.outages.server_error"
