"""Who may reach each URL. A URL that is not named here fails the walk."""

COORDINATOR = {"coordinator"}
REVIEWERS = {"reviewer", "coordinator"}
THE_TEAM = {"volunteer", "coordinator"}
VOLUNTEERS = THE_TEAM | {"volunteer of another team"}
THE_SPEAKER = {"speaker"}
ELSEWHERE = {f"{kind} elsewhere" for kind in ("volunteer", "reviewer", "coordinator")}
ACCOUNTS = VOLUNTEERS | REVIEWERS | ELSEWHERE | {"account"}
# The last holds the token that the recorder gave a coordinator who also spoke.
USERS = ACCOUNTS | {"speaker", "teammate", "speaker elsewhere", "coordinator's recorder"}
ANYONE = USERS | {"stranger"}


def under(prefix, who, endings):
    return {prefix + ending.removeprefix("."): who for ending in endings.split()}


API, CONSOLE = "api/v1/campaigns/<slug>", "console/<slug>/"
RULES = {
    **under("", ANYONE, ". c/<slug>/ c/<slug>/manifest.json c/offline.js spoken/<digest>.mp3"),
    # Their secret is in the path.
    **under("", ANYONE, "setup/<key>/ pay/<token>/ invitation/<key>/"),
    **under("download/<key>/", ANYONE, ". <archive_id>"),
    # Once a coordinator has made the release public.
    **under("", ANYONE, "releases/<slug>/<number>/"),
    **under("api/v1/", ANYONE, "schema session recover campaigns/<slug> campaigns/<slug>/speakers"),
    **under("api/v1/", ANYONE, "phone"),
    **under("api/v1/", USERS, "tokens"),
    **under("api/v1/", {"speaker", "teammate", "speaker elsewhere"}, "recovery-code"),
    **under("api/v1/", ACCOUNTS, "adoptable adopt invitations/<key>/accept"),
    **under("api/v1/", ACCOUNTS, "transcript-recalls campaigns"),
    **under("api/v1/", set(), "."),
    # Only a pay link's own key opens these.
    **under("api/v1/pay-link", set(), ". /details /claim"),
    **under(
        "api/v1/speakers/<speaker_id>/",
        THE_SPEAKER,
        """stimuli skips reports consents team progress pay pay/details pay/claim data withdrawal
        recordings recordings/<uuid> recordings/<uuid>/audio session recovery-code""",
    ),
    **under(f"{API}/", VOLUNTEERS, "teams"),
    **under(f"{API}/teams/<team_id>/", THE_TEAM, "progress pay pay/details"),
    **under(
        f"{API}/review/",
        REVIEWERS,
        """claims passes decisions recordings recordings/<uuid> recordings/<uuid>/audio
        recordings/<uuid>/pass recordings/<uuid>/second-opinion recordings/<uuid>/undo
        draws draws/<draw_id>/pass""",
    ),
    **under(
        f"{API}/",
        COORDINATOR,
        """review/agreement review/disagreements roles roles/<role_id>
        invitations invitations/sheet invitations/<invitation_id>/link
        speakers/<speaker_id>/data speakers/<speaker_id>/withdrawal""",
    ),
    **under(
        f"{API}/",
        COORDINATOR,
        """speakers/all speakers/<speaker_id> speakers/<speaker_id>/recordings
        transcribers hand-outs hand-outs/<batch_id> hand-outs/<batch_id>/transcripts
        hand-outs/<batch_id>/reassignment
        gold-sets gold-sets/preview gold-sets/<gold_id> gold-sets/<gold_id>/clips
        models models/<number> models/<number>/stop models/<number>/use models/<number>/download
        unfinished-checks releases releases/<number> releases/<number>/archives
        releases/<number>/archives/<archive_id> releases/drafts releases/drafts/<number>
        releases/drafts/<number>/archives/<archive_id>
        settings imports imports/<import_id> statistics
        scores scores/systems scores/systems/<system_id>""",
    ),
    **under(
        f"{API}/pay",
        COORDINATOR,
        """. /waiting/<reason> /allowances /revocations /volunteers /ledger /next /batches
        /overpaid /detail-changes /batches/<number>/cancellation
        /batches/<number>/payments /batches/<number>/download /batches/<number>/paid
        /batches/<number>/result /payments/<payment_id> /closing /closing/teams
        /staff /staff/<staff_id> /staff/<staff_id>/details /staff/<staff_id>/hold
        /staff/<staff_id>/unverifiable
        /speakers/<speaker_id> /speakers/<speaker_id>/details /speakers/<speaker_id>/settlement""",
    ),
    **under(
        f"{API}/transcripts",
        REVIEWERS,
        ". /claim /<uuid> /<uuid>/audio /<uuid>/video /<uuid>/waveform",
    ),
    **under("console/", ACCOUNTS, "."),
    **under("console/", {"coordinator", "coordinator elsewhere"}, "new/"),
    **under("", {"coordinator", "coordinator elsewhere"}, "api-tokens/"),
    **under(f"{CONSOLE}transcripts/", REVIEWERS, ". claim"),
    **under(
        f"{CONSOLE}transcripts/",
        COORDINATOR,
        """progress/ hand-out/ move guidelines/ list/ list/<uuid>/ gold/ gold/<gold_id>/
        train/ train/<number>/change train/<number>/download""",
    ),
    **under(CONSOLE, REVIEWERS, "my-pay/"),
    **under(f"{API}/my-pay", {"reviewer"}, ". /details"),
    **under(CONSOLE, THE_TEAM, "team/<team_id>/"),
    **under(CONSOLE, REVIEWERS, "transcripts/<uuid>/"),
    **under(f"{CONSOLE}review/listen/", REVIEWERS, ". <draw_id>/ <draw_id>/decide"),
    **under(CONSOLE, REVIEWERS, "review/ review/list/ review/decide recordings/<uuid>/audio"),
    **under(
        CONSOLE,
        COORDINATOR,
        """. checks/ checks/retry checks/voices checks/again
        preview/ log/ review/agreement/ pool/ pool/<entry_id>/ pool/<entry_id>/retire
        sources/ sources/remove sources/licence
        speakers/ speakers/<speaker_id>/ speakers/<speaker_id>/act coverage/ coverage/summary
        statistics/ statistics/count/ statistics/download/ releases/ releases/<number>/
        releases/<number>/change releases/<number>/archives/<archive_id> releases/drafts/<number>/
        releases/drafts/<number>/change releases/drafts/<number>/archives/<archive_id>
        scores/ scores/clips.csv scores/file scores/model scores/change
        people/ people/links.csv people/roles/<role_id>/remove people/roles/<role_id>/languages
        people/invitations/<invitation_id>/revoke people/invitations/<invitation_id>/renew""",
    ),
    **under(
        f"{CONSOLE}settings/",
        COORDINATOR,
        """. pool/ profile/ consent/ rules/ rules/<change_id>/ checks/
        rates/ targets/ quotas/ spoken/ open/ languages/ languages/<language_id>/
        languages/<language_id>/translation/""",
    ),
    **under(
        f"{CONSOLE}pay/",
        COORDINATOR,
        """. next/ batches/<number>/ batches/<number>/download/ batches/<number>/paid/
        batches/<number>/result/ payments/<pk>/ waiting/<reason>/ volunteers/ ledger/ closing/
        speakers/<pk>/ teams/<pk>/ overpaid/ batches/<number>/cancel/ staff/ staff/<staff_id>/""",
    ),
}
# allauth's routes act only on the caller's own account, and a picture's address is its hash.
NOT_A_CAMPAIGNS = ("accounts/", "api/auth/", "^pictures/")
