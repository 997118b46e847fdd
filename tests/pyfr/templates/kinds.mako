## Kernels with the kinds of argument that PyFR's own solvers use seldom or never.
<%inherit file='base'/>
<%namespace module='pyfr.backends.base.makoutil' name='pyfr'/>

% if rank == 1:
<%pyfr:kernel name='kinds' ndim='1'
              gathered='in view fpdtype_t[2][3]'
              table='in broadcast fpdtype_t[2][3]'
              sometimes='out fpdtype_t[2]'
              least='out view reduce(min) fpdtype_t'
              unused='in fpdtype_t'
              limit='scalar fpdtype_t'>
    // A comment that mentions unused is no use of it.
    fpdtype_t sum = ${' + '.join(f'table[{i}][{j}]*gathered[{i}][{j}]' for i, j in pyfr.ndrange(2, 3))};
    least = sum;
    if (sum > limit)
        sometimes[1] = max(sum, 1e1);
</%pyfr:kernel>
% else:
<%pyfr:kernel name='kinds' ndim='2'
              by_row='in broadcast-row fpdtype_t[2]'
              by_column='in broadcast-col uint32_t[2]'
              shift='scalar fpdtype_t'
              result='out fpdtype_t'>
    result = by_row[1]*(by_column[1] >> 1) + shift;
</%pyfr:kernel>
% endif
