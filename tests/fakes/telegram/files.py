"""The files that people send."""

import base64
import os
from pathlib import Path

from service import Response

from .errors import bad_request, error

DOWNLOAD_LIMIT = 20 << 20


class Files:
    def __init__(self):
        super().__init__()
        self.files, self.sizes = {}, {}
        self.stalled = set()
        self.local = None  # in local mode, the bot's directory

    def api_getFile(self, params):
        file_id = params.get("file_id")
        if file_id not in self.files:
            raise bad_request("invalid file_id")
        path = f"documents/{file_id}"
        if self.local:
            path = f"{self.local}/{path}"
            Path(path).write_bytes(self.files[file_id])
            os.truncate(path, self.sizes[file_id])
        elif self.sizes[file_id] > DOWNLOAD_LIMIT:
            raise bad_request("file is too big")
        return {"file_id": file_id, "file_unique_id": file_id,
                "file_size": self.sizes[file_id], "file_path": path}

    def download(self, request):
        directory, _, file_id = request.route.rpartition("/")

        def perform():
            if (self.local or directory != f"/file/bot{self.token}/documents"
                    or file_id not in self.files):
                raise error(404, "Not Found")
            self.changed.wait_for(lambda: file_id not in self.stalled, 120)
            return Response(200, self.files[file_id].ljust(self.sizes[file_id], b"\0"))

        return self.call(request, "download", {"file_id": file_id}, perform)

    def control_file(self, file_id, text="", encoded="", size=0, stalled=False):
        """`encoded` is base64, and zeros pad it to `size`. If `stalled`, it awaits release."""
        self.files[file_id] = text.encode() + base64.b64decode(encoded)
        self.sizes[file_id] = max(size, len(self.files[file_id]))
        if stalled:
            self.stalled.add(file_id)

    def control_local(self, directory, folder=None):
        """Becomes a self-hosted server in local mode, which names files and serves none."""
        self.local = Path(directory, folder or self.token)
        (self.local / "documents").mkdir(parents=True, exist_ok=True)

    def control_release(self):
        self.stalled.clear()
