import { useMemo, useState } from "preact/hooks";
import { yamlLines } from "../lib/diff";
import { Capped } from "./Capped";
import { Icon } from "./Icon";

export function CopyButton({ text, label = "Copy" }: { text: () => string; label?: string }) {
  const [copied, setCopied] = useState(false);
  // Browsers offer the clipboard only over HTTPS and on localhost.
  if (!isSecureContext) return null;
  const copy = () => void navigator.clipboard.writeText(text()).then(() => setCopied(true));
  return (
    <button class="small" onClick={copy} onBlur={() => setCopied(false)}>
      <Icon name={copied ? "check" : "copy"} />
      {copied ? "Copied" : label}
    </button>
  );
}

function Line({ text }: { text: string }) {
  const [, indent, key, rest] = /^([ -]*)([\w./-]+:)( .*|)$/s.exec(text) ?? [];
  if (!key) return <div>{text || " "}</div>;
  return (
    <div>
      {indent}
      <span class="key">{key}</span>
      {rest}
    </div>
  );
}

export function Code({ text }: { text: string }) {
  return (
    <div class="code">
      <CopyButton text={() => text} />
      <pre>
        <Capped items={text.trimEnd().split("\n")} first={400} noun="line">
          {(line) => <Line text={line} />}
        </Capped>
      </pre>
    </div>
  );
}

export function Yaml({ value }: { value: unknown }) {
  return <Code text={useMemo(() => `${yamlLines(value).join("\n")}\n`, [value])} />;
}
