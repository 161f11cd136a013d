"""Every setting with its default. Override any in the data folder's `settings.toml` or by -s."""

from seospider import __version__

# The data folder. Unset means $SEOSPIDER_DATA, or else ./data.
DATA_DIR = None

# Manners

# It says what we are. Add a contact address, so that site owners can reach you.
USER_AGENT = f"seospider/{__version__} (self-hosted search engine)"
# robots.txt is obeyed. Turn this off only for sites that are yours.
ROBOTSTXT_OBEY = True
# Seconds from one response to the next request to the same site. Crawl-delay can raise it.
DOWNLOAD_DELAY = 1.0
# Requests at once to one site when there is no delay. With a delay it is always one.
CONCURRENT_REQUESTS_PER_DOMAIN = 8
# Requests at once over all sites: enough that a few stuck sites leave room for the rest.
CONCURRENT_REQUESTS = 64
# Sites that serve several languages should give us Chinese.
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.5",
}

# Order and budgets

# From 0 (pure breadth-first) to 1 (pure depth-first). In between, links and site weight count.
DEPTH_BIAS = 0.5
# Weights from 0 to 1 in place of the computed ones, by site or domain. "*" stands for all others.
SITE_WEIGHTS: dict[str, float] = {}
# The most pages to fetch, in all, by site or domain. A seed's own sites have no limit otherwise.
SITE_BUDGETS: dict[str, int] = {}

# Freshness

# Revisits a day for each site's content pages. Unset means one a page a week.
REVISITS_PER_DAY = None
# Note which pages are shown and clicked, and what is searched for. Read from settings.toml only.
SEARCH_LOG = True

# Health. Read from settings.toml only.

# Warnings that you have seen and will live with: their kinds, their sites or their URLs.
IGNORED_WARNINGS: list[str] = []

# Safety

# CIDRs that may be fetched although they are not public.
ALLOWED_NETWORKS: list[str] = []
# Hosts whose TLS certificates are not checked.
TLS_UNVERIFIED_HOSTS: list[str] = []
# Bytes in one response, before and after decompression: room for a long government PDF.
DOWNLOAD_MAXSIZE = 32 * 2**20
# Seconds for one whole response.
DOWNLOAD_TIMEOUT = 60
# Seconds and megabytes that reading one page may take.
READ_TIMEOUT = 30
READ_MEMORY_MB = 1024
# Seconds that a pipeline, a middleware or an extension of your own may go without finishing a call.
COMPONENT_TIMEOUT = 30

# Rendering

# Pages that arrive as an empty JavaScript shell are rendered, given the `render` extra.
RENDER = True
# Chromium's name or path. Unset means the one on PATH.
RENDER_BROWSER = None
# Seconds that rendering one page may take.
RENDER_TIMEOUT = 30
# Pages rendered at once. Each takes a process of its own.
RENDER_PAGES = 2

# OCR

# Seconds that a run may spend on scanned pages after all others, given the `ocr` extra. 0 is off.
OCR_SECONDS = 600

# The search page. Read from settings.toml only.

# Its name. Unset means 站内搜索, or Site search.
SITE_NAME = ""
# A picture in the data folder, a colour as "#7e0c6e", and the address of your main site.
SITE_LOGO = ""
SITE_COLOR = ""
SITE_HOME = ""
# Lines of text at the foot of every page. An ICP number among them is linked to its register.
SITE_FOOTER = ""
# Where `serve` gives Prometheus its metrics, as "127.0.0.1:9464". Unset means nowhere.
METRICS_ADDRESS = ""
# Origins whose scripts may read the JSON API, as "https://www.example.cn". "*" stands for all.
CORS_ORIGINS: list[str] = []
# Bearer keys for /retrieval and for MCP over HTTP, which are off without one.
API_KEYS: list[str] = []
# What assistants see through those and `seospider mcp`: "public", "internal" or "owner".
ASSISTANT_AUDIENCE = "public"
# Addresses or CIDRs whose visitors are also shown internal pages.
INTERNAL_NETWORKS = [
    "10.0.0.0/8",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "fc00::/7",
    "127.0.0.0/8",
    "::1",
]
# WAFs and load balancers that name the visitor in X-Forwarded-For. 127.0.0.1 and ::1 always count.
TRUSTED_PROXIES: list[str] = []
# The fields that it offers as filters, as ["有效性"]. Unset means those that sites.toml names.
FILTER_FIELDS: list[str] | None = None
# Whether `forbidden=1` lets visitors list what robots.txt forbids, by address and link text.
SHOW_FORBIDDEN = False
# Whether it masks resident ID and bank card numbers, and refuses to search for them.
MASK_PERSONAL_DATA = True
# Numbers that are meant to be public, such as a fee account. The audit passes over them too.
PUBLIC_NUMBERS: list[str] = []

# The audit. Read from settings.toml only.

# Days without a new item after which a home page, and a column, is reported as stale.
STALE_HOME_DAYS = 90
STALE_COLUMN_DAYS = 365
# Outside domains that you link to on purpose, so that hidden links to them are not reported.
KNOWN_DOMAINS: list[str] = []

# Cluster

# With this, a crawl fetches through workers: redis://:password@host:6379/0, or rediss:// for TLS.
REDIS_URL = None
# Seconds of silence after which a worker's sites go to the others.
WORKER_TIMEOUT = 15
# Seconds without a crawl to work for after which a worker exits. 0 means never.
MAX_IDLE_TIME_BEFORE_CLOSE = 0

# OpenSearch. Read from settings.toml only.

# With this, the index is on a cluster: https://user:password@host:9200, or a list of its nodes.
OPENSEARCH_URL: str | list[str] | None = None
# The alias that is searched. Data folders that give the same one share an index.
OPENSEARCH_INDEX = "seospider"
# A PEM file with the certificate of the authority that signed the nodes'. Unset means a public one.
OPENSEARCH_CA_FILE = None
# Shards for this folder's pages. A change takes effect at the next `reindex`.
OPENSEARCH_SHARDS = 1
# Further copies of each shard. Unset means one, or none while the cluster has a single node.
OPENSEARCH_REPLICAS = None
# Seconds that a node may take to answer a search.
OPENSEARCH_TIMEOUT = 5

# Speed

# Processes that may read pages. With two, one slow file does not hold up the rest.
READ_PROCESSES = 2
# Seconds between index commits at first. In a long crawl it grows to ten times this.
INDEX_INTERVAL = 3
# What cuts Chinese into words: "jieba", or its port to Rust, which cuts alike ten times as fast.
SEGMENTER = "rjieba"

# Scrapy's own messages are for debugging: use -L INFO or -L DEBUG.
LOG_LEVEL = "ERROR"
