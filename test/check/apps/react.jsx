// A shop with two routes. `window.fault` names the one mistake that it makes.
import { StrictMode, useEffect, useState, useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';
import { useWebMCP } from 'use-webmcp-tool';

const { fault } = window;
const subscribe = (changed) => {
  navigation.addEventListener('currententrychange', changed);
  return () => navigation.removeEventListener('currententrychange', changed);
};

function Link({ to, children }) {
  const go = (event) => {
    event.preventDefault();
    history.pushState(null, '', to);
  };
  return (
    <a href={to} onClick={go}>
      {children}
    </a>
  );
}

function Shop() {
  const [count, setCount] = useState(0);
  useWebMCP({
    name: 'add_apple',
    description:
      fault === 'description' ? `Adds an apple to the ${count} in the basket.` : 'Adds an apple to the basket.',
    execute: () => {
      setCount((old) => old + 1);
      return { added: 'apple' };
    },
  });
  useEffect(
    () => {
      const controller = new AbortController();
      const tool = { name: 'get_hours', description: 'Tells when the shop is open.', execute: () => ({ opens: 9 }) };
      document.modelContext.registerTool(tool, { signal: controller.signal }).catch(() => {});
      return fault === 'no-cleanup' ? undefined : () => controller.abort();
    },
    fault === 'no-dependencies' ? undefined : [],
  );
  return <p>Fresh fruit. Apples in the basket: {count}</p>;
}

function Help() {
  useWebMCP({ name: 'get_phone', description: 'Tells our phone number.', execute: () => ({ extension: 12 }) });
  return <p>Call us with any question.</p>;
}

function App() {
  const path = useSyncExternalStore(subscribe, () => location.pathname);
  return (
    <>
      <Link to="/">Shop</Link> <Link to="/help">Help</Link>
      {path === '/' ? <Shop /> : <Help />}
    </>
  );
}

createRoot(document.getElementById('app')).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
