// Starts the offline page: plays the embedded recording from the step that the address names.

function startReplay() {
  const run = new Run(JSON.parse(byId("data").textContent));
  const player = new Player(run);
  const seekLinkedStep = () => {
    const text = new URLSearchParams(location.hash.slice(1)).get("step");
    if (text === null) return;
    const [first, last] = [run.forgotten.steps + 1, run.forgotten.steps + run.count];
    const stepNumber = Number(text);
    if (Number.isInteger(stepNumber) && stepNumber >= first && stepNumber <= last) {
      player.seek(stepNumber - first);
    } else {
      const range = run.count ? `steps ${first} to ${last}` : "no steps";
      showMessage(`The link names step ${text}, but the recording has ${range}.`);
    }
  };
  addEventListener("hashchange", seekLinkedStep);
  seekLinkedStep();
}

startReplay();
