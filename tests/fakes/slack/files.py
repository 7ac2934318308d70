"""Files that people attach, and the bot's uploads in three steps."""

from service import Response

from .errors import require
from .sending import structured


class Files:
    def __init__(self):
        super().__init__()
        self.files, self.contents = {}, {}  # by id

    def new_file(self, name, size, **fields):
        id = f"F{next(self.numbers):07}"
        self.files[id] = {"id": id, "name": name, "title": name, "size": size, "mode": "hosted",
                          "is_external": False, "url_private": f"{self.url}/files-pri/{id}",
                          **fields}
        return self.files[id]

    def control_attach(self, name, text="", **fields):
        """Returns a file, for a message's `files`."""
        file = self.new_file(name, len(text.encode()), **fields)
        self.contents[file["id"]] = text.encode()
        return file

    def api_files_info(self, params):
        require(params.get("file") in self.contents, "file_not_found")
        return {"file": self.files[params["file"]]}

    def download(self, id, token):
        if token != self.bot_token or "files:read" not in self.scopes:
            return Response(200, b"<!DOCTYPE html><title>Sign in | Slack</title>")
        return Response(200, self.contents[id]) if id in self.contents else Response(404)

    def api_files_getUploadURLExternal(self, params):
        require(params.get("filename") and int(params.get("length", 0)), "invalid_arguments")
        id = self.new_file(params["filename"], int(params["length"]))["id"]
        return {"file_id": id, "upload_url": f"{self.url}/upload/{id}"}

    def upload(self, id, request):
        data = next(field["data"] for field in request.params.values() if isinstance(field, dict))
        if len(data) != self.files[id]["size"]:
            return Response(400)
        self.contents[id] = data
        return Response(200, b"OK - %d" % len(data))

    def api_files_completeUploadExternal(self, params):
        ids = [file["id"] for file in structured(params.get("files", []))]
        require(ids and all(id in self.contents for id in ids), "file_not_found")
        files = [self.files[id] for id in ids]
        text = params.get("initial_comment", "")
        seen = {"text": text, "buttons": [], "rings": [],
                "files": [{**file, "data": self.contents[file["id"]]} for file in files]}
        self.publish(params.get("channel_id"), params.get("thread_ts"), seen, text=text,
                     subtype="file_share", files=files)
        return {"files": files}
