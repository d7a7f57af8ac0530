"""Finding a pool, and its state and progress."""

from typing import TypeVar, cast

from django.db.models import Exists, F, Func, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.dispatch import Signal

from annotator.accounts.models import Membership, Role, User
from annotator.assignments.models import Assignment, Item, Pool
from annotator.assignments.slots import pool_transaction
from annotator.errors import ConflictError, UserError
from annotator.site.prepared import Blank

P = TypeVar("P", bound=Pool)

# Sent with `pool` and `by`, once the pool is no longer locked.
state_set = Signal()


def set_state(*, pool: Pool, state: Pool.State, by: User | None = None) -> None:
    """Pause, resume or close. Leaving the draft state is for each kind of pool to do."""
    with pool_transaction(pool):
        if Pool.State.DRAFT in (pool.state, state):
            raise ConflictError(f"A {pool.kind} that is {pool.state} cannot become {state}.")
        pool.state = state
        pool.save(update_fields=["state"])
    state_set.send(Pool, pool=pool, by=by)


def require_open(pool: Pool) -> None:
    if pool.state != Pool.State.OPEN:
        state = "not open yet" if pool.state == Pool.State.DRAFT else pool.state
        raise ConflictError(f"This {pool.kind} is {state}.")


def open_to(user: int | Blank, *, guest: bool) -> Q:
    """Picks the pools that a member of their project may take items from."""
    named = Q(Exists(Pool.people.through.objects.filter(pool=OuterRef("pk"), user=user)))
    return named if guest else Q(everyone=True) | named


def pools_for(member: Membership, pools: QuerySet[P]) -> QuerySet[P]:
    return pools.filter(open_to(member.user_id, guest=member.user.is_guest), project=member.project)


def find_pool(pools: QuerySet[P], wanted: str) -> P:
    """The study or campaign that a command names, by its number or its name."""
    known = list(pools.order_by("pk"))
    kind = pools.model._meta.verbose_name
    found = (
        [each for each in known if str(each.pk) == wanted]
        or [each for each in known if each.name == wanted]
        or [each for each in known if wanted and each.name.casefold() == wanted.casefold()]
    )
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f"{each.pk} ({each.name}, {each.state})" for each in found or known)
    if found:
        raise UserError(f"More than one {kind} is called {wanted!r}. Give its number: {choices}.")
    problem = f"No {kind} is called {wanted!r}. " if wanted else ""
    advice = f"Name one {kind}, by its number or its name."
    raise UserError(f"{problem}{advice} The project has: {choices or 'none'}.")


def people_of(pool: Pool) -> QuerySet[User]:
    """The members whom the work is meant for. Reviewers and managers count only if named."""
    blind = Q(role__in=[Role.EVALUATOR, Role.ANNOTATOR], user__crowd_id="")
    named = Q(user__in=pool.people.all())
    members = pool.project.members.filter(named | blind if pool.everyone else named)
    return User.objects.filter(memberships__in=members)


def _count(rows: QuerySet[Item] | QuerySet[Assignment], pool_path: str) -> Subquery:
    """Not `Count`, whose grouping doubles the time for a large pool."""
    of_pool = rows.filter(**{pool_path: OuterRef("pk")})
    return Subquery(of_pool.values(n=Func("pk", function="COUNT", output_field=IntegerField())))


def _count_own(assignments: QuerySet[Assignment]) -> Subquery:
    """No index covers a sum, so a database starts from the person's few, not the pool's items."""
    return _count(assignments.alias(owner=F("item__pool") + 0), "owner")


def with_own_work(pools: QuerySet[P], user: User) -> QuerySet[P]:
    """Adds how many assignments the person has finished and holds, as `mine_done`, `mine_open`."""
    own = Assignment.objects.filter(user=user)
    counted = pools.annotate(
        mine_done=_count_own(own.filter(state=Assignment.State.DONE).exclude(slot=None)),
        mine_open=_count_own(own.filter(state=Assignment.State.OPEN)),
    )
    return cast(QuerySet[P], counted)


def with_progress(pools: QuerySet[P], size: Subquery | None = None) -> QuerySet[P]:
    """Adds `size`, which counts items, and `finished`, which counts assignments."""
    done = Assignment.objects.filter(state=Assignment.State.DONE).exclude(slot=None)
    items = _count(Item.objects.filter(offered=True), "pool")
    counted = pools.annotate(
        size=items if size is None else Coalesce(size, items, output_field=IntegerField()),
        finished=_count(done, "item__pool"),
    )
    return cast(QuerySet[P], counted)


def followed(member: Membership, kind: Pool.Kind) -> QuerySet[Pool]:
    """The real pools that a reviewer or manager follows: the newest, and those not closed."""
    pools = member.project.pools.filter(kind=kind, demo=None)
    newest = pools.order_by("-pk").values("pk")[:1]
    shown = pools.filter(~Q(state=Pool.State.CLOSED) | Q(pk__in=newest))
    return shown if member.manages else shown.exclude(state=Pool.State.DRAFT)
