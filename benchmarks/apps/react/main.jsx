import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";

const Dues = lazy(() => import("./Dues.jsx"));

createRoot(document.getElementById("root")).render(
  <main>
    <h1>Harbour dues</h1>
    <Suspense fallback={<p>Loading…</p>}>
      <Dues />
    </Suspense>
  </main>,
);
