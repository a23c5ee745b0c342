"""Short names for the shapes that Krapivsky and Redner discuss."""

from collections.abc import Sequence

from irnet.model import Model
from irnet.model.shapes import Shape


def name_of(shape: Shape, model: Model) -> str:
    """Name a shape, or return ""."""
    if model.links > 1:
        return book_name(shape.degrees, model.links)
    return tree_name(shape, model.directed) if shape.is_tree else ""


def book_name(degrees: Sequence[int], links: int) -> str:
    """Tell from the degrees, largest first, if M nodes are linked to all, and no others at all."""
    is_book = degrees[links - 1] == len(degrees) - 1 > degrees[links] == links
    return "book" if is_book else ""


def tree_name(shape: Shape, rooted: bool) -> str:
    """Name a tree, or return "". A rooted one needs its root at the hub, or at a path's end.

    >>> tree_name(Shape.of([(0, 1), (0, 2), (0, 3), (0, 4), (1, 5), (1, 6)]), rooted=False)
    'two hubs (3,2)'
    """
    degrees, root_degree = shape.degrees, len(shape.neighbours[0])
    nucleus = sum(degree > 1 for degree in degrees)
    if degrees[0] == 2 and (root_degree == 1 if rooted else nucleus > 1):
        return "path"
    if nucleus > 2 or (rooted and root_degree != degrees[0]):
        return ""
    if nucleus <= 1:
        return "star"
    return "one defect" if degrees[1] == 2 else f"two hubs ({degrees[0] - 1},{degrees[1] - 1})"
