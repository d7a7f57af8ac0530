from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotator.accounts import people, views

urlpatterns = [
    path("", views.start, name="start"),
    path("projects/", views.projects, name="projects"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("join/<slug:secret>/", views.join, name="join"),
    path("reset/<slug:uidb64>/<slug:token>/", views.ResetPassword.as_view(), name="reset"),
    path("account/", views.account, name="account"),
    path("account/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
]
pages = [
    path("people/", people.people, name="people"),
    path("people/<int:pk>/", people.set_role, name="set-role"),
    path("people/erase/", people.erase_person, name="erase-person"),
    path("people/audit/", people.audit_log, name="audit-log"),
    path("invitations/<int:pk>/revoke/", people.revoke_invitation, name="revoke-invitation"),
    path(
        "people/password-links/<int:pk>/revoke/",
        people.revoke_password_link,
        name="revoke-password-link",
    ),
    path("rename/", people.rename_project, name="rename-project"),
]
