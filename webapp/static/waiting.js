// Goes on as soon as a lead has answered, either way.

const PAUSE_MS = 2000;

async function look() {
  const response = await fetch(location.href, { method: "HEAD", redirect: "manual" }).catch(() => null);
  if (response && (response.type === "opaqueredirect" || response.status === 404)) location.reload();
  else setTimeout(look, PAUSE_MS);
}

setTimeout(look, PAUSE_MS);
