// Product pages behind a hash router. `window.fault` names the one mistake that it makes.
import { createApp, h, onMounted, onUnmounted, ref } from 'vue';

const { fault } = window;
const shared = new AbortController();

function useTool(tool) {
  const controller = fault === 'shared-controller' ? shared : new AbortController();
  onMounted(() => document.modelContext.registerTool(tool, { signal: controller.signal }).catch(() => {}));
  if (fault !== 'no-cleanup') onUnmounted(() => controller.abort());
}

const Product = {
  props: ['name'],
  setup(props) {
    const likes = ref(0);
    useTool({
      name: 'get_product',
      description: 'Tells which product is shown.',
      execute: () => ({ name: props.name }),
    });
    useTool({ name: 'like_product', description: 'Likes this product.', execute: () => ({ likes: ++likes.value }) });
    return () => h('p', `${props.name} has ${likes.value} likes`);
  },
};

const productOf = () => location.hash.slice(2) || 'kettle';
const name = ref(productOf());
addEventListener('hashchange', () => (name.value = productOf()));
createApp(() => [h('a', { href: '#/toaster' }, 'Next'), h(Product, { key: name.value, name: name.value })]).mount(
  '#app',
);
