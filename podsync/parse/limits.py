"""How much of a feed is read. `docs/feeds.md` says what happens past each limit."""

MAX_ITEMS = 50_000
MAX_TAGS = 2_000_000  # `<` characters, those of end tags and notes included
MAX_NODES = 450_000  # elements and attributes, each up to 400 bytes of the tree
MAX_CHILDREN = 10_000  # of one element, items aside
MAX_XML_DEPTH = 1_000
MAX_NAMESPACE_TEXT = 8_192  # of the declarations in force at one element, which every tag and item repeats
MAX_NAMESPACES = 100  # in force at one element; lxml takes quadratic time to copy them
MAX_NAMESPACE_URI = 500  # lxml spells it out in the name of every tag
MAX_NOTES_DEPTH = 100  # the sanitiser's time grows with the square of the depth
MAX_NOTES_SOURCE = 200_000  # characters before sanitising, without embedded images
MAX_NOTES = 100_000
MAX_ATTRIBUTES = 100  # lxml takes quadratic time to list them
MAX_SOURCE = 200_000  # characters of any other value, before it is trimmed and decoded
MAX_TEXT = 4_000
MAX_URL = 8_192
MAX_LIST = 1_000
MAX_LIVE_ITEMS = 100
MAX_DETAILS_BYTES = 750_000  # with the other fields at their limits, a document stays under 1 MB
MAX_PROBLEMS_PER_CODE = 10
MAX_STRAYS = 500_000  # characters and entities to repair in one text
MAX_GROWTH = 16 * 2**20
MAX_VALUES_BYTES = 140_000_000  # one emoji makes a text take four bytes a character
MAX_CPU_SECONDS = 8
