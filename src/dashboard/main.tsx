document.getElementById('root')!.textContent = 'surf';
