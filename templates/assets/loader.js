// The one inline script, allowed by its hash. It alone may add scripts, and only those of the site.
// It is not a module, and its lines are joined as they are, so every statement ends in a semicolon.

/**
 * @typedef {{createScriptURL: (path: string) => string}} Policy
 *
 * @typedef {object} Globals
 * @property {(path: string) => Promise<unknown>} tracesiteLoad Runs a script of the site.
 * @property {(name: string, payload: unknown) => void} tracesite What a script of data calls.
 * @property {{createPolicy: (name: string, rules: Policy) => Policy}} [trustedTypes]
 *
 * @typedef {typeof window & Globals} Host
 */

{
  const host = /** @type {Host} */ (window);
  const { root, script: app = "" } = document.body.dataset;

  /** @type {Policy} */
  const rules = {
    createScriptURL(path) {
      const isOfSite = /^(\w+\/)?\w+\.js(\?\d+)?$/.test(path);
      return root + (isOfSite ? path : "none");
    },
  };
  const policy = host.trustedTypes?.createPolicy("tracesite", rules) ?? rules;

  host.tracesiteLoad = (path) =>
    new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.onload = resolve;
      script.onerror = reject;
      script.src = policy.createScriptURL(path);
      document.head.append(script);
      script.remove();
    });

  host.tracesiteLoad(app);
}
