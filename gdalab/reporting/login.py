import os

import wandb
from requests.utils import get_netrc_auth


def logged_in() -> bool:
    """Whether W&B would find a key. Without one it prompts, which would hang a job."""
    if os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE"):
        return True
    return get_netrc_auth(os.environ.get("WANDB_BASE_URL") or wandb.Settings().base_url) is not None
