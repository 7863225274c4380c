// Runs before the first paint, so that the wrong theme never flashes.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement.dataset;
  const apply = () => {
    root.theme = localStorage.getItem("rollbook.theme") ?? (system.matches ? "dark" : "light");
  };
  apply();
  system.addEventListener("change", apply);
  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-switch]")) return;
    const wanted = root.theme === "dark" ? "light" : "dark";
    // Choosing what the system has goes back to following the system.
    if ((wanted === "dark") === system.matches) localStorage.removeItem("rollbook.theme");
    else localStorage.setItem("rollbook.theme", wanted);
    apply();
  });
}
