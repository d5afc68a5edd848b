"""Which categories a viewer could take for one another, or could fairly call by the same name."""

GROUPS = (
    ("sofa", "armchair"),
    ("sofa", "booth", "bench"),
    ("armchair", "chair", "office chair"),
    ("chair", "stool"),
    ("chair", "school desk"),
    ("coffee table", "side table", "round table"),
    ("coffee table", "bench"),
    ("coffee table", "dining table"),
    ("dining table", "round table"),
    ("dining table", "desk", "school desk"),
    ("side table", "nightstand"),
    ("side table", "stool"),
    ("nightstand", "dresser", "filing cabinet"),
    ("dresser", "tv stand"),
    ("wardrobe", "lockers"),
    ("bed", "bunk bed"),
    ("bookshelf", "books"),
    ("wine rack", "wine bottle"),
    ("kitchen counter", "bar counter"),
    ("kitchen counter", "kitchen sink"),
    ("kitchen counter", "wall cabinet"),
    ("kitchen sink", "bathroom sink"),
    ("dishwasher", "washing machine"),
    ("dishwasher", "stove"),
    ("television", "computer monitor"),
    ("computer monitor", "laptop"),
    ("floor lamp", "table lamp"),
    ("ceiling light", "pendant lamp"),
    ("ceiling fan", "standing fan"),
    ("wall clock", "grandfather clock"),
    ("whiteboard", "chalkboard"),
    ("painting", "world map"),
    ("painting", "easel"),
    ("potted plant", "vase"),
    ("pool table", "ping pong table"),
)


def lookalikes_of(category: str) -> frozenset[str]:
    return frozenset(name for group in GROUPS if category in group for name in group) - {category}
