import './qr-code.css';
import { type ReactNode, useMemo } from 'react';
import { encode } from 'uqr';

export function QrCode({ text, title }: { text: string; title: string }): ReactNode {
  const { size, path } = useMemo(() => {
    const { size, data } = encode(text, { border: 3 });
    return { size, path: data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('') };
  }, [text]);
  return (
    <svg className="qr-code" viewBox={`0 0 ${size} ${size}`} shapeRendering="crispEdges">
      <title>{title}</title>
      <path d={path} />
    </svg>
  );
}
