"""How much of a feed is read. `docs/feeds.md` says what happens past each limit."""

MAX_ITEMS = 50_000
MAX_TAGS = 2_000_000  # `<` characters in a document, which bound the size of its tree
MAX_XML_DEPTH = 1_000
MAX_NAMESPACE_TEXT = 8_192  # of the declarations in force at one element, which every tag and item repeats
MAX_NOTES_DEPTH = 100  # the sanitiser's time grows with the square of the depth
MAX_NOTES_SOURCE = 200_000  # characters before sanitising, without embedded images
MAX_NOTES = 100_000
MAX_ATTRIBUTES = 100  # lxml takes quadratic time to list them
MAX_TEXT = 4_000
MAX_URL = 8_192
MAX_LIST = 1_000
MAX_LIVE_ITEMS = 100
MAX_DETAILS_BYTES = 750_000  # with the other fields at their limits, a document stays under 1 MB
MAX_PROBLEMS_PER_CODE = 10
