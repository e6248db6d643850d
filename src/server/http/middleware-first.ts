import { Hono } from "hono";

/**
 * Hono runs handlers in the order added, so middleware that a program adds to our routes would come
 * after them: a check that never ran, and let everyone in. This has `use` put it before them.
 */
export function withMiddlewareFirst(app: Hono): Hono {
  const use = app.use as (...args: unknown[]) => unknown;
  let added = 0;
  app.use = ((...args: unknown[]) => {
    const { routes } = app;
    const before = routes.length;
    use(...args);
    const middleware = routes.splice(before);
    routes.splice(added, 0, ...middleware);
    added += middleware.length;
    app.router = new Hono().router;
    for (const route of routes) app.router.add(route.method, route.path, [route.handler, route]);
    return app;
  }) as Hono["use"];
  return app;
}
