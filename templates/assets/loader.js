// The one inline script, allowed by its hash. It alone may add scripts, and only those of the site.
// Its lines are joined as they are, so every statement ends in a semicolon.
{
  const host = /** @type {Host} */ (window);
  const { root, script: app = "" } = document.body.dataset;
  const rules = {
    createScriptURL: (/** @type {string} */ path) => root + (path.match(/^(\w+\/)?\w+\.js(\?\d+)?$/)?.[0] ?? "none"),
  };
  const policy = host.trustedTypes?.createPolicy("tracesite", rules) ?? rules;
  host.tracesiteLoad = (path) =>
    new Promise((onload, onerror) => {
      const script = Object.assign(document.createElement("script"), {
        onload,
        onerror,
        src: policy.createScriptURL(path),
      });
      document.head.append(script);
      script.remove();
    });
  host.tracesiteLoad(app);
}
