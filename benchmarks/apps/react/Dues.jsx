import { useEffect, useState } from "react";

export default function Dues() {
  const [facts, setFacts] = useState();
  useEffect(() => {
    fetch("/facts.json")
      .then((reply) => reply.json())
      .then(setFacts);
  }, []);
  return <p>{facts?.dues}</p>;
}
