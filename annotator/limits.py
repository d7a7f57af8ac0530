"""How much input is taken: far more than the real corpora need. See docs/reference/limits.md."""

MB = 2**20

MAX_UPLOAD_BYTES = 1024 * MB  # one request with files, or one download
MAX_BODY_BYTES = 64 * MB  # any other request
MAX_FILE_BYTES = 100 * MB  # one file, alone or in an archive; also an unpacked workbook
MAX_UNPACKED_BYTES = 4096 * MB
MAX_MEMBERS = 100_000  # of an archive
MAX_VALUES = 10_000_000  # lines, cells or JSON values in a file: tiny ones still take much memory
MAX_ELEMENTS = 1_000_000  # in one XML file
MAX_DEPTH = 100  # of XML. JSON ends where Python's stack does, at several hundred levels.
MAX_UNITS = 10_000  # in one graph
MAX_LINKS = 50_000  # in one graph
MAX_LABELS = 50_000  # on the units and words of one graph
MAX_EVENTS = 50_000  # in one game
MAX_SIDE = 64  # blocks along one side of a world
MAX_COLOURS = 32  # in one world
MAX_TEXT = 100_000  # characters in any one text. Most fields take far fewer.
MAX_OUTPUT = 5000  # characters that a system may say at one turn
MAX_NAME = 180  # characters in a game's name, leaving room for a number that tells repeats apart
MAX_LABEL = 100  # characters in the name of a target, a system or a relation type
