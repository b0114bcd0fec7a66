"""Setting messages aside, at random, to measure the model on.

They are set aside on arrival. Drawn later, from what the model had not yet asked about, they
would lack the hard cases and flatter it. A fingerprint is a uniform hash, so the lowest ones are
a uniform sample, and the cut-off only ever falls: nothing that was trained on is later held out.
"""

from collections import Counter

from webapp.projects.models import HELD_OUT, Item, Project, Upload, Use

ONE_IN = 5
ENOUGH = 500
_TEST_FIRST = 40  # a score is wanted before any model has to be chosen
_HIGHEST_FINGERPRINT = -(2**63) + 2**64 // ONE_IN


def reserve_for_evaluation(project: Project, upload: Upload) -> None:
    if upload.split:
        return
    items = Item.objects.filter(project=project)
    held_out = items.filter(use__in=HELD_OUT, upload__split="")
    arrivals = upload.items.filter(use=Use.TRAIN, fingerprint__lte=_HIGHEST_FINGERPRINT)
    newcomers = list(arrivals.order_by("fingerprint").values_list("fingerprint", "pk")[:ENOUGH])
    earlier = list(held_out.values_list("fingerprint", "pk")) if newcomers else []
    chosen = {pk for _, pk in sorted(earlier + newcomers)[:ENOUGH]}
    if chosen.isdisjoint(pk for _, pk in newcomers):
        return

    # Those pushed out by newcomers go back, unless a person has already seen them.
    held_out.filter(label="", lease=None, annotations=None).exclude(pk__in=chosen).update(
        use=Use.TRAIN
    )
    counts = Counter({use: items.filter(use=use).count() for use in HELD_OUT})
    uses = dict(held_out.values_list("fingerprint", "use"))  # so that twins stay together
    placed: dict[str, list[int]] = {use: [] for use in HELD_OUT}
    for fingerprint, pk in newcomers:
        if pk in chosen:
            is_test = counts[Use.TEST] <= _TEST_FIRST + counts[Use.DEV]
            use = Use(uses.setdefault(fingerprint, Use.TEST if is_test else Use.DEV))
            counts[use] += 1
            placed[use].append(pk)
    for name, ids in placed.items():
        items.filter(pk__in=ids).update(use=name)
